"""Our frames against independent references, and under seeded fuzzing.

GRIPPER_GUARD_FUZZ_RUNS=100000 fuzzes for longer.
"""

import os
import random

import pytest
from support.devices.catalogue import on

from gripper_guard.drivers.devices import arduino, feetech
from gripper_guard.drivers.interface import Command, DeviceError

RUNS = int(os.environ.get("GRIPPER_GUARD_FUZZ_RUNS", 2000))


def noise(chance, frame):
    """Any bytes, with many of those that mean something in a frame."""
    letters = [*frame, *frame[:4] * 4, *chance.randbytes(8)]
    return bytes(chance.choices(letters, k=chance.randrange(40)))


def damage(chance, frame):
    """Change, drop or add one byte, or cut the frame short."""
    at, other = chance.randrange(1, len(frame) - 1), chance.randrange(1, 256)
    head, tail = frame[:at], frame[at + 1 :]
    changed = bytes([frame[at] ^ other])
    broken = chance.choice([head + changed + tail, head + tail, head, head + changed + frame[at:]])
    return head if frame in broken else broken  # a doubled first byte harms nothing


def test_the_arduino_check_is_crc_16_ccitt_false():
    assert arduino.encode(123456789) == b"$123456789*29B1\n"  # that CRC's published check value


def test_fuzzing_the_arduino_decoder():
    chance = random.Random(1)
    for _ in range(RUNS):
        sequence, *numbers = (chance.randrange(10 ** chance.randint(1, 4)) for _ in range(8))
        frame = arduino.encode(sequence, *numbers)
        stale = arduino.encode(sequence + 1, *reversed(numbers))
        line = noise(chance, frame) + stale + frame + noise(chance, frame)
        assert arduino.decode(line, sequence) == numbers
        assert arduino.decode(stale + damage(chance, frame), sequence) is None


def test_fuzzing_the_feetech_decoder():
    chance = random.Random(2)
    for _ in range(RUNS):
        data = bytes(chance.choices([0, 6, 255, chance.randrange(256)], k=chance.randrange(1, 40)))
        frame = feetech.encode(6, chance.choice([0, 32]), data)
        others = feetech.encode(5, 0, bytes(len(data))) + feetech.encode(6, 0, bytes(len(data) + 1))
        assert feetech.decode(b"\xff" + others + frame + noise(chance, frame), 6, len(data)) == data
        at = chance.randrange(len(frame))
        changed = frame[:at] + bytes([frame[at] ^ chance.randrange(1, 256)]) + frame[at + 1 :]
        for broken in (changed, frame[:at]):
            assert feetech.decode(others + broken, 6, len(data)) is None
        # An 8-bit sum lets some noise through, but only ever as data of the right size.
        guess = feetech.decode(noise(chance, frame) + damage(chance, frame), 6, len(data))
        assert guess is None or len(guess) == len(data)


@on("arduino")
def test_fuzzing_the_sketch(bench):
    chance = random.Random(3)
    bench.connected().move(Command(1.9))
    frame = arduino.encode(1, 2, 2100, 0)
    for _ in range(RUNS // 20):
        bench.answer(noise(chance, frame) + damage(chance, frame) + b"\n")
    assert bench.driver.read().target == pytest.approx(1.9, abs=0.002)
    assert all(abs(width - 991) < 8 for _, width in bench.pulses)


@on("arduino", "feetech", "dynamixel")
def test_a_late_or_damaged_reply_is_never_a_reading(bench):
    driver = bench.connected()
    driver.move(Command(1.9))
    bench.set_timeout(0.1)
    for mishap in ("damaged", "late", "late", "late"):  # each late one comes for the next request
        bench.mishap = lambda mishap=mishap: mishap
        with pytest.raises(DeviceError):
            driver.read()
    bench.mishap = None
    bench.set_timeout(30.0)
    driver.move(Command(1.7))
    assert driver.read().target == pytest.approx(1.7, abs=0.002)


@on("feetech")
def test_the_feetech_makers_sdk_agrees_with_our_bytes(bench):
    sdk = pytest.importorskip("scservo_sdk")
    requests, answer = [], bench.answer
    bench.answer = lambda request: (requests.append(request), answer(request))[1]
    driver = bench.connected()
    driver.move(Command(1.3))
    bench.advance(0.5)
    reading = driver.read()
    driver.close()

    port = sdk.PortHandler(str(bench.port))
    port.openPort()
    port.isPacketTimeout = lambda: False  # its 50 ms are too few on a busy machine
    servo = sdk.sms_sts(port)
    count, result, _ = servo.ReadPos(6)
    assert result == sdk.COMM_SUCCESS and driver.scale.position(count) == reading.position
    assert requests[-1] == feetech.encode(6, feetech.READ, bytes([56, 2]))
    ours = bytes(bench.registers[40:50])
    bench.registers[41:48] = b"\x01" * 7
    servo.WritePosEx(6, driver.scale.ticks(1.3), 3912, 0)
    assert requests[-1] == feetech.encode(6, feetech.WRITE, bytes([41]) + ours[1:8])
    port.closePort()
