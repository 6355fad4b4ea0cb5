/* An ATmega328P in simavr, for ctypes: its UART, the pulse on D9, and the level on D2. */
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <string.h>

#define CYCLES_PER_US 16

static avr_t *avr;
static avr_cycle_count_t rose_at;
static int high, switch_level = 1;

/* Read, and for the output also emptied, from Python. */
double pulse_us, period_us;
int pulse_count, output_size;
char output[256];

static avr_irq_t *uart(int which) { return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), which); }

static avr_irq_t *pin(char port, int bit) {
  return avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(port), bit);
}

static void on_output(avr_irq_t *irq, uint32_t byte, void *unused) {
  if (output_size < sizeof output) output[output_size++] = byte;
}

static void on_servo_pin(avr_irq_t *irq, uint32_t level, void *unused) {
  if ((level & 1) == high) return;
  high = level & 1;
  double since_rise = (double)(avr->cycle - rose_at) / CYCLES_PER_US;
  if (high) {
    period_us = since_rise;
    rose_at = avr->cycle;
  } else {
    pulse_us = since_rise;
    pulse_count++;
  }
}

static void never_wait(avr_t *avr, avr_cycle_count_t cycles) {}

static avr_cycle_count_t wake(avr_t *avr, avr_cycle_count_t when, void *unused) { return 0; }

void set_switch_pin(int level) {
  avr_ioport_external_t outside = {.name = 'D', .mask = 4, .value = level ? 4 : 0};
  avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('D'), &outside); /* overrides the pull-up */
  avr_raise_irq(pin('D', 2), switch_level = level);
}

void reset(int lose_ram) {
  uint32_t no_echo_or_sleep = 0;
  int level = switch_level;
  high = 0; /* a pulse that the reset cuts short is not counted */
  if (lose_ram) memset(avr->data + 0x100, 0xA5, avr->ramend - 0xFF);
  avr_reset(avr);
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_echo_or_sleep);
  set_switch_pin(!level); /* simavr forgets a level until it changes */
  set_switch_pin(level);
}

int load(const char *path) {
  static elf_firmware_t firmware;
  if (elf_read_firmware(path, &firmware)) return 1;
  firmware.frequency = CYCLES_PER_US * 1000000;
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr->sleep = never_wait;
  avr_load_firmware(avr, &firmware);
  avr_irq_register_notify(uart(UART_IRQ_OUTPUT), on_output, NULL);
  avr_irq_register_notify(pin('B', 1), on_servo_pin, NULL);
  reset(1);
  return 0;
}

void receive(int byte) { avr_raise_irq(uart(UART_IRQ_INPUT), byte); }

/* Returns non-zero if the firmware crashed. */
int run(int microseconds) {
  avr_cycle_count_t end = avr->cycle + (avr_cycle_count_t)microseconds * CYCLES_PER_US;
  avr_cycle_timer_register(avr, end - avr->cycle, wake, NULL); /* so that sleep ends on time */
  while (avr->cycle < end)
    if (avr_run(avr) >= cpu_Done) return 1;
  return 0;
}
