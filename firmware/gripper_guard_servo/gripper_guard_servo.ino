// A hobby servo on D9 and a microswitch from D2 to ground, for gripper_guard's `arduino` driver.
// For an Uno or a Nano (ATmega328P, 16 MHz). It needs no library.
//
// A frame is "$", decimal numbers with one space between, "*", four hex digits and a newline. The
// digits are the CRC-16/CCITT-FALSE of the text between "$" and "*". A damaged frame gets no
// answer and changes nothing. The host sends, at 115200 baud:
//
//   sequence 0                       report
//   sequence 1 closed_us open_us us_per_pulse wiring debounce_ms host_timeout_ms release
//                                    configure; wiring is 0 none, 1 normally open, 2 normally closed
//   sequence 2 target_us seek        move; with seek 1, stop closing when the switch closes
//
// Each is answered by:
//
//   sequence protocol accepted configured target_us pressed settled releases

#include <avr/sleep.h>
#include <util/atomic.h>
#include <util/crc16.h>

const uint8_t SERVO_PIN = 9;  // PB1, which the interrupts below write directly
const uint8_t SWITCH_PIN = 2;
const uint16_t PROTOCOL = 1;
const uint16_t SHORTEST_US = 400, LONGEST_US = 2600, PERIOD_US = 20000, TICKS_PER_US = 2;
const uint8_t MOST_NUMBERS = 9, LONGEST_FRAME = 64;

enum Request { REPORT, CONFIGURE, MOVE };
enum Wiring { NO_SWITCH, NORMALLY_OPEN, NORMALLY_CLOSED };

// Opening the port resets the board. This is kept in RAM that start-up does not clear, so the
// pulse comes back as it was. After a loss of power its check fails, and no pulse is sent.
struct Kept {
  uint16_t closed_us, open_us, us_per_pulse, wiring, debounce_ms, host_timeout_ms, release;
  uint16_t pulse_us;  // 0 for none
  uint8_t releases;
  uint16_t check;
};
Kept kept __attribute__((section(".noinit")));

uint16_t target_us;
bool seeking, pressed, level;
uint32_t level_since_us, heard_ms;
volatile uint16_t next_pulse_us;
volatile bool pulse_began;

uint16_t crc(const void *data, uint8_t size) {
  uint16_t sum = 0xFFFF;
  for (uint8_t i = 0; i < size; i++) sum = _crc_xmodem_update(sum, ((const uint8_t *)data)[i]);
  return sum;
}

uint16_t keptCheck() { return crc(&kept, offsetof(Kept, check)); }

void seal() { kept.check = keptCheck(); }

bool configured() { return kept.closed_us != 0; }

bool between(uint16_t value, uint16_t one_end, uint16_t other_end) {
  return value >= min(one_end, other_end) && value <= max(one_end, other_end);
}

// Pulses

ISR(TIMER1_COMPA_vect) {
  if (next_pulse_us) PORTB |= _BV(PB1);
  OCR1B = (next_pulse_us ? next_pulse_us : SHORTEST_US) * TICKS_PER_US;
  pulse_began = true;
}

ISR(TIMER1_COMPB_vect) { PORTB &= ~_BV(PB1); }

void setPulse(uint16_t pulse_us) {
  kept.pulse_us = pulse_us;
  seal();
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { next_pulse_us = pulse_us; }
}

void startTimer() {
  TCCR1A = 0;
  TCCR1B = _BV(WGM12) | _BV(CS11);  // restart at OCR1A; two ticks a microsecond
  OCR1A = PERIOD_US * TICKS_PER_US - 1;
  OCR1B = SHORTEST_US * TICKS_PER_US;
  TCNT1 = LONGEST_US * TICKS_PER_US;
  TIFR1 = _BV(OCF1A) | _BV(OCF1B);  // left set by the core's start-up, they would give a runt pulse
  TIMSK1 = _BV(OCIE1A) | _BV(OCIE1B);
}

void rampPulse() {
  if (!pulse_began) return;
  pulse_began = false;
  const int16_t most = kept.us_per_pulse, left = target_us - kept.pulse_us;
  if (left) setPulse(kept.pulse_us + constrain(left, -most, most));
}

void stopSeeking() {
  if (seeking && between(target_us, kept.closed_us, kept.pulse_us)) target_us = kept.pulse_us;
}

// The switch

bool switchLevel() {
  if (kept.wiring == NO_SWITCH) return false;
  return digitalRead(SWITCH_PIN) == (kept.wiring == NORMALLY_OPEN ? LOW : HIGH);
}

void watchSwitch() {
  if (switchLevel() != level) {
    level = !level;
    level_since_us = micros();
  } else if (level != pressed && micros() - level_since_us >= kept.debounce_ms * 1000UL) {
    pressed = level;
    kept.releases += !pressed;
    seal();
  }
  if (level) stopSeeking();  // at the first edge, without waiting for it to settle
}

// The host

void watchHost() {
  if (!kept.pulse_us || millis() - heard_ms < kept.host_timeout_ms) return;
  stopSeeking();
  if (kept.release) target_us = kept.open_us;
}

bool configure(const uint16_t *value) {
  const bool valid = between(value[0], SHORTEST_US, LONGEST_US) &&
                     between(value[1], SHORTEST_US, LONGEST_US) &&
                     between(value[2], 1, LONGEST_US) && value[3] <= NORMALLY_CLOSED;
  if (!valid) return false;
  const bool rewired = value[3] != kept.wiring;
  memcpy(&kept, value, offsetof(Kept, pulse_us));
  seal();
  if (rewired) pressed = level = switchLevel();
  return true;
}

bool move(uint16_t wanted_us, bool seek) {
  if (!configured() || !between(wanted_us, kept.closed_us, kept.open_us)) return false;
  target_us = wanted_us;
  seeking = seek;
  if (!kept.pulse_us) setPulse(wanted_us);  // there is no known place to ramp from
  if (level) stopSeeking();
  return true;
}

bool obey(const uint16_t *number, uint8_t count) {
  switch (number[1]) {
    case REPORT: return count == 2;
    case CONFIGURE: return count == 9 && configure(number + 2);
    case MOVE: return count == 4 && move(number[2], number[3]);
    default: return false;
  }
}

void answer(uint16_t sequence, bool accepted) {
  char text[LONGEST_FRAME];
  const uint8_t size = sprintf(text, "$%u %u %u %u %u %u %u %u", sequence, PROTOCOL, accepted,
                               configured(), target_us, pressed, level == pressed, kept.releases);
  sprintf(text + size, "*%04X\n", crc(text + 1, size - 1));
  Serial.write(text);
}

// How many numbers the frame holds; 0 if it is damaged. `text` is what lies between "$" and "\n".
uint8_t parse(const char *text, uint8_t size, uint16_t *number) {
  if (size < 6) return 0;
  char ending[6];
  size -= 5;
  sprintf(ending, "*%04X", crc(text, size));
  if (memcmp(ending, text + size, 5)) return 0;
  uint8_t count = 0;
  for (const char *at = text; at < text + size; at++) {
    if (count == MOST_NUMBERS || !isdigit(*at)) return 0;
    char *end;
    const uint32_t value = strtoul(at, &end, 10);
    if (value > 0xFFFF || (end != text + size && *end != ' ')) return 0;
    number[count++] = value;
    at = end;
  }
  return count;
}

void listen() {
  static char text[LONGEST_FRAME];
  static uint8_t size = LONGEST_FRAME;  // full also stands for "not in a frame"
  const int letter = Serial.read();
  if (letter == '$') {
    size = 0;
  } else if (letter == '\n' && size < LONGEST_FRAME) {
    uint16_t number[MOST_NUMBERS];
    const uint8_t count = parse(text, size, number);
    size = LONGEST_FRAME;
    if (count < 2) return;
    heard_ms = millis();
    answer(number[0], obey(number, count));
  } else if (letter >= 0 && size < LONGEST_FRAME) {
    text[size++] = letter;
  }
}

void setup() {
  if (kept.check != keptCheck()) memset(&kept, 0, sizeof kept);
  pinMode(SERVO_PIN, OUTPUT);
  pinMode(SWITCH_PIN, INPUT_PULLUP);
  target_us = kept.pulse_us;
  setPulse(kept.pulse_us);
  startTimer();
  Serial.begin(115200);
  delay(1);  // for the pull-up to charge the switch's cable
  pressed = level = switchLevel();
}

void loop() {
  watchSwitch();
  listen();
  watchHost();
  rampPulse();
  if (!Serial.available()) sleep_mode();  // until a byte comes, or for a millisecond at most
}
