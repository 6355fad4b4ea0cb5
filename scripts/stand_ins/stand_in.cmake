# Builds every interface file of the including package, with the dependencies in its package.xml.
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)

ament_package_xml()
foreach(dependency ${${PROJECT_NAME}_BUILD_DEPENDS})
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB interfaces RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/* srv/* action/*)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES ${${PROJECT_NAME}_BUILD_DEPENDS})
ament_package()
