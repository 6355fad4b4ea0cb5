"""The real sketch, compiled and run in simavr."""

import ctypes
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from support.devices.bench import OPEN
from support.devices.pi import US_PER_RADIAN
from support.devices.serial_line import SerialBench

SKETCH = Path(__file__).parents[3] / "firmware/gripper_guard_servo/gripper_guard_servo.ino"
CLOSED_US = 2200  # this servo closes as its pulse grows


@cache
def _build():
    if not (shutil.which("arduino-builder") and Path("/usr/include/simavr").exists()):
        pytest.skip("needs the AVR compiler and simavr, which ./run test installs")
    folder = tempfile.TemporaryDirectory()
    # Debian's Arduino core needs the second hardware folder, and the define, to build.
    sketch = (
        "arduino-builder -compile -hardware /usr/share/arduino/hardware "
        "-hardware /usr/share/arduino-builder -tools /usr/bin -fqbn arduino:avr:uno "
        "-prefs compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"
    )
    library = f"{folder.name}/uno.so"
    for command in (
        [*sketch.split(), "-build-path", folder.name, SKETCH],
        ["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("uno.c"), "-lsimavr"],
    ):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    return folder, ctypes.CDLL(library)


class ArduinoBench(SerialBench):
    name = "arduino"

    def plug_in(self):
        pytest.importorskip("serial")
        folder, self.uno = _build()
        assert self.uno.load(f"{folder.name}/{SKETCH.name}.elf".encode()) == 0
        self.pulses = []  # (time, microseconds)
        self._pulse_count = self._int("pulse_count").value
        self._int("output_size").value = 0
        self.advance(0.003)
        return {
            "arduino_port": self.open_line(),
            "arduino_closed_us": CLOSED_US,
            "arduino_open_us": round(CLOSED_US - OPEN * US_PER_RADIAN),
            "arduino_speed": 8.0,
            "arduino_boot_time": 0.0,
        }

    def wire(self, conducting):
        self.uno.set_switch_pin(not conducting)

    def reset(self, lose_ram=False):
        with self.lock:
            self.uno.reset(lose_ram)
            self.advance(0.003)

    def power_cycle(self):
        self.reset(lose_ram=True)
        self.jaws.torque_limit = 0.0

    def advance(self, seconds):
        with self.lock:
            for _ in range(round(seconds / 0.001)):
                assert self.uno.run(1000) == 0, "the firmware crashed"
                super().advance(0.001)
                if self._pulse_count != (count := self._int("pulse_count").value):
                    self._pulse_count = count
                    self._on_pulse(ctypes.c_double.in_dll(self.uno, "pulse_us").value)

    def split(self, received):
        request, newline, rest = received.partition(b"\n")
        return (request + newline, rest) if newline else (b"", received)

    def answer(self, request):
        self.writes += request.split(b" ")[1:2] == [b"2"]
        for start in range(0, len(request), 32):  # simavr's own buffer is small
            if start:
                self.advance(0.004)
            for byte in request[start : start + 32]:
                self.uno.receive(byte)
        size, output = self._int("output_size"), (ctypes.c_char * 256).in_dll(self.uno, "output")
        for _ in range(20):
            self.advance(0.001)
            if output[: size.value].endswith(b"\n"):
                break
        reply, size.value = output[: size.value], 0
        return reply

    def _on_pulse(self, width_us):
        self.pulses.append((self.now, width_us))
        self.jaws.torque_limit = 1.0
        target = (CLOSED_US - width_us) / US_PER_RADIAN
        if abs(target - self.jaws.target) * US_PER_RADIAN > 5:  # a servo's dead band
            self.jaws.command(target)

    def _int(self, name):
        return ctypes.c_int.in_dll(self.uno, name)
