/* The search of `clops tune`, on a made-up device whose speed, noise and faults are known. */
#include "testing.h"
#include "tune/search.h"

enum { GROUP, TILE, UNREAD, TUNABLES };
enum { CASES = 2 };

typedef struct fake_device {
  double (*us)(const int64_t *values, size_t index);
  double noise;        /* A time is off by up to this share. */
  int64_t wrong_group; /* The last case is wrong with it, */
  int64_t dead_group;  /* and does not run with this. */
  int timings_left;
  int64_t values[TUNABLES];
  uint32_t random;
  int failures;
  bool is_finished;
} fake_device;

static bool set(void *user, const clops_tunable *tunable, int64_t value) {
  ck_assert(value >= tunable->least && value <= tunable->most);
  ck_assert(!tunable->flags || (value & (value - 1)) == 0);
  ck_assert_str_ne(tunable->name, "unread");
  ((fake_device *)user)->values[tunable->flags ? GROUP : TILE] = value;
  return true;
}

static bool time_fake(void *user, size_t index, double *us, bool *reads) {
  fake_device *device = user;
  device->random = device->random * 1664525U + 1013904223U;
  device->timings_left--;
  *us = device->us(device->values, index) * (1 + device->noise * (device->random / 0x1p31 - 1));
  if (reads && device->values[GROUP] > 64) /* Larger groups take a path that has tiles. */
    reads[TILE] = true;
  return index + 1 < CASES || device->values[GROUP] != device->dead_group;
}

static bool is_right(void *user, size_t index) {
  const fake_device *device = user;
  return index + 1 < CASES || device->values[GROUP] != device->wrong_group;
}

static bool has_time(void *user) {
  return ((const fake_device *)user)->timings_left > 0;
}

static bool settle(void *user, const search_attempt *attempt) {
  ((fake_device *)user)->failures += attempt->result == ATTEMPT_FAILED;
  return true;
}

/* Returns the device as the search leaves it. */
static fake_device searched(fake_device device) {
  clops_tunable tunables[TUNABLES] = {
      {.name = "group", .flags = CLOPS_TUNABLE_POWER_OF_TWO, .least = 8, .most = 1024, .value = 64},
      {.name = "tile", .most = 7},
      {.name = "unread", .most = 100}};
  bool reads[CASES][TUNABLES] = {{true}, {true}};
  search_case cases[CASES] = {{10, 100, reads[0]}, {1, 100, reads[1]}};
  device.values[GROUP] = tunables[GROUP].value;
  device.timings_left = device.timings_left ? device.timings_left : 100000;
  device.is_finished = search_tunables(&(search_subject){
      tunables, TUNABLES, cases, CASES, &device, set, time_fake, is_right, has_time, settle});
  for (int i = 0; i < TUNABLES; i++)
    ck_assert_int_eq(device.values[i], tunables[i].value);
  return device;
}

/* Groups of 512 are best. Of the tiles, the one good one lies past a bad one. */
static double with_one_best(const int64_t *values, size_t index) {
  (void)index;
  double tile = values[TILE] == 5 ? 0.7 : values[TILE] == 1 ? 3 : 1;
  return (100 + 50 * fabs(log2((double)values[GROUP]) - 9)) * tile;
}

static double always_the_same(const int64_t *values, size_t index) {
  (void)values, (void)index;
  return 100;
}

static double with_a_far_step(const int64_t *values, size_t index) {
  (void)index;
  return values[GROUP] == 8 ? 50 : 100;
}

static double with_a_tiny_gain(const int64_t *values, size_t index) {
  (void)index;
  return values[GROUP] == 64 ? 100 : 99;
}

static double at_one_case_s_cost(const int64_t *values, size_t index) {
  return values[GROUP] == 64 ? 100 : index == 0 ? 50 : 130;
}

START_TEST(it_finds_the_best_values_through_noise) {
  fake_device device = searched((fake_device){.us = with_one_best, .noise = 0.04});
  ck_assert(device.is_finished);
  ck_assert_int_eq(device.values[GROUP], 512);
  ck_assert_int_eq(device.values[TILE], 5);
  ck_assert_int_eq(searched((fake_device){.us = with_a_far_step}).values[GROUP], 8);
}
END_TEST

START_TEST(noise_alone_wins_nothing) {
  for (uint32_t seed = 0; seed < 50; seed++) {
    fake_device device = {.us = always_the_same, .noise = 0.3, .random = seed * 2654435761U};
    ck_assert_int_eq(searched(device).values[GROUP], 64);
  }
}
END_TEST

START_TEST(a_gain_must_be_real_and_cost_no_case_much) {
  ck_assert_int_eq(searched((fake_device){.us = with_a_tiny_gain}).values[GROUP], 64);
  ck_assert_int_eq(searched((fake_device){.us = at_one_case_s_cost}).values[GROUP], 64);
}
END_TEST

START_TEST(a_faster_value_is_dropped_if_any_case_is_wrong_or_does_not_run) {
  const fake_device faulty[] = {{.us = with_one_best, .wrong_group = 256},
                                {.us = with_one_best, .dead_group = 256}};
  for (size_t i = 0; i < COUNT_OF(faulty); i++) {
    fake_device device = searched(faulty[i]);
    ck_assert_int_eq(device.values[GROUP], 128);
    ck_assert_int_eq(device.failures, 1);
  }
}
END_TEST

START_TEST(it_stops_in_time_and_keeps_no_unchecked_value) {
  for (int timings = 1; timings < 90; timings++) {
    fake_device device =
        searched((fake_device){.us = with_one_best, .wrong_group = 256, .timings_left = timings});
    ck_assert(!device.is_finished);
    ck_assert_int_ge(device.timings_left, -1);
    ck_assert_int_le(device.values[GROUP], 128);
  }
}
END_TEST

SUITE(search, it_finds_the_best_values_through_noise, noise_alone_wins_nothing,
      a_gain_must_be_real_and_cost_no_case_much,
      a_faster_value_is_dropped_if_any_case_is_wrong_or_does_not_run,
      it_stops_in_time_and_keeps_no_unchecked_value)
