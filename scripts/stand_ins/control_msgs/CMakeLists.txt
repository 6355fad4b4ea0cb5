cmake_minimum_required(VERSION 3.16)
project(control_msgs)
include(../stand_in.cmake)
