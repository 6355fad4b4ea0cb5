"""A simulated gripper with hidden figures, and a person who measures it imperfectly."""

import math
import types

import numpy as np

from gripper_guard.cli import calibrate
from gripper_guard.drivers.registry import create_driver
from support.commands import run


class Person:
    """Answers `calibrate`'s questions. `script` replaces answers, by the question's number."""

    def __init__(self, monkeypatch, truth, seed=0, **parameters):
        self.random = np.random.default_rng(seed)
        self.now, self.asked, self.script = 0.0, [], {}
        self.ruler_mm = 0.5
        self.scale_mm, self.block_mm = 31.3, 24.4
        self.object_mm, self.mass_g, self.friction = 43.0, 58.0, 0.47
        self.driver = create_driver("sim", truth, parameters, lambda: self.now)
        self.jaws = self.driver.jaws
        clock = types.SimpleNamespace(monotonic=lambda: self.now, sleep=self._sleep)
        monkeypatch.setattr(calibrate, "time", clock)
        monkeypatch.setattr(calibrate, "create_driver", lambda *_: self.driver)
        monkeypatch.setattr("builtins.input", self._answer)

    def calibrate(self, kind, profile, *options):
        self.asked.clear()
        self.jaws.place(0)
        return run(
            "calibrate",
            kind,
            "--gripper",
            profile,
            "--driver",
            "sim",
            "--length-error-mm",
            self.ruler_mm,
            *options,
        )

    def _sleep(self, seconds):
        self.now += seconds
        self.driver.catch_up()

    def _ruler(self, millimetres):
        return round(
            self.ruler_mm * round(millimetres / self.ruler_mm + self.random.uniform(-0.5, 0.5)), 3
        )

    def _answer(self, question):
        self._sleep(0.5)
        self.asked.append(question)
        answer = self.script.pop(len(self.asked), None)
        if isinstance(answer, type):
            raise answer
        return str(self._measure(question)) if answer is None else answer

    def _measure(self, question):
        noise = self.random.normal
        answers = {
            "the gap, in mm": lambda: max(self._ruler(1000 * self.jaws.gap), 0),
            "How thick is the scale": lambda: self._ruler(self.scale_mm),
            "Stand the scale": lambda: self.jaws.place(self.scale_mm / 1000, stiffness=120e3),
            "scale's reading": lambda: round(
                self.jaws.force / 0.00980665 * noise(1, 0.004) + noise()
            ),
            "Take a hard block": lambda: self._ruler(self.block_mm),
            "Put the block": lambda: self.jaws.place(self.block_mm / 1000),
            "the tilt": lambda: round(math.degrees(math.atan(self.friction * noise(1, 0.04)))),
            "How wide is this": lambda: self._ruler(self.object_mm),
            "weigh": lambda: round(self.mass_g),
            "tool pointing down": lambda: self.jaws.place(self.object_mm / 1000),
            "Does it slip": lambda: "ny"[
                2 * self.friction * self.jaws.force < self.mass_g * 0.00981
            ],
            "Empty the jaws": lambda: "",
        }
        (measure,) = (measure for words, measure in answers.items() if words in question)
        return measure()


class PersonAtDevice(Person):
    """The same, with a real driver and one of the stand-ins of `support.devices`."""

    def __init__(self, monkeypatch, device, truth):
        super().__init__(monkeypatch, truth)
        self._device, self.jaws = device, device.jaws
        monkeypatch.setattr(calibrate, "create_driver", lambda *_: device.new_driver())

    def _sleep(self, seconds):
        self._device.advance(seconds)
        self.now = self._device.now
