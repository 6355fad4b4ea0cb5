"""The switch on one of gpiozero's mock pins."""

import pytest

PIN = 17


class GpioWiring:
    def wire_up_gpio(self):
        gpiozero = pytest.importorskip("gpiozero")
        mock = pytest.importorskip("gpiozero.pins.mock")

        class WiredPin(mock.MockPin):
            def _set_pull(self, value):  # the switch decides the level, not the pull-up
                self._pull = value

        gpiozero.Device.pin_factory = factory = mock.MockFactory(pin_class=WiredPin)
        self.callback(setattr, gpiozero.Device, "pin_factory", None)
        self._pin = factory.pin(PIN)
        return PIN

    def wire(self, conducting):
        self._pin.drive_low() if conducting else self._pin.drive_high()
