/*
 * Shrinks a case by trial. A step halves one size together with others that equal it. If the
 * operator's own argument checks refuse that, it tries to let one more group of sizes follow: the
 * gradient of a pooled image, a view's merged dimension, the end of a slice.
 */
#include "cases/resize.h"
#include "cases/sizes.h"

#include <math.h>
#include <stdlib.h>

/* Which of the sizes that equal a given one change with it. */
typedef enum scope { SAME_POSITION, SAME_FROM_END, EVERYWHERE, ALONE, SCOPE_COUNT } scope;

typedef struct stage {
  bool batch_only;
  int64_t modulus;      /* A size keeps its remainder. */
  bool frees_followers; /* A size that follows it may lose its alignment. */
} stage;

/* Only a size with nothing outside it may keep as little as its parity. */
enum { PARITY = 2, COARSE_CLASSES = ALIGNMENT_CLASSES / 2 };

static const stage stages[] = {{true, PARITY, false},
                               {true, ALIGNMENT_CLASSES, false},
                               {false, ALIGNMENT_CLASSES, false},
                               {false, COARSE_CLASSES, false},
                               {false, COARSE_CLASSES, true}};

/* How far a window's padding and rounding may move a size from its proportion. */
enum { MAX_ROUNDING = 3 };

/* The search for a second group is quadratic, and a long list of tensors needs none. */
enum { MAX_FOLLOWERS = 64 };

typedef struct shrinker {
  const clops_operator *op;
  case_arguments original;
  case_arguments *trial;
  size_place *places; /* Into `trial`. */
  int64_t *accepted;  /* The sizes of the last step that held. */
  size_t count;
  uint64_t bytes;
  stage stage;
} shrinker;

static bool in_group(const shrinker *search, size_t leader, scope reach, size_t index) {
  const size_place *a = &search->places[leader], *b = &search->places[index];
  if (search->accepted[index] != search->accepted[leader])
    return false;
  switch (reach) {
  case SAME_POSITION: return a->position == b->position && a->of_weights == b->of_weights;
  case SAME_FROM_END: return a->from_end == b->from_end;
  case EVERYWHERE: return true;
  default: return index == leader;
  }
}

static bool is_outermost_group(const shrinker *search, size_t leader, scope reach) {
  for (size_t i = 0; i < search->count; i++)
    if (in_group(search, leader, reach, i) && !search->places[i].is_outermost)
      return false;
  return true;
}

/* Gives `to` to the group's sizes that are now `from`. */
static void set_group(shrinker *search, size_t leader, scope reach, int64_t from, int64_t to) {
  for (size_t i = 0; i < search->count; i++)
    if (*search->places[i].size == from && in_group(search, leader, reach, i))
      *search->places[i].size = to;
}

static void undo_trial(shrinker *search) {
  for (size_t i = 0; i < search->count; i++)
    *search->places[i].size = search->accepted[i];
}

/* Keeps the trial if the operator takes it and it is smaller, else undoes it. */
static bool judge_trial(shrinker *search) {
  fit_strides(&search->original, search->trial);
  uint64_t bytes = case_arguments_bytes(search->trial, search->op);
  if (bytes >= search->bytes) {
    undo_trial(search);
    return false;
  }
  search->bytes = bytes;
  for (size_t i = 0; i < search->count; i++)
    search->accepted[i] = *search->places[i].size;
  return true;
}

typedef struct step {
  size_t leader;
  scope reach;
  int64_t from, to;
} step;

/* Tries a step with the group of `follower` in proportion, less by as much, or in the square. */
static bool try_follower(shrinker *search, step first, size_t follower, scope reach) {
  int64_t size = search->accepted[follower];
  double ratio = (double)first.to / (double)first.from;
  int64_t guesses[2 * MAX_ROUNDING + 3] = {llround((double)size * ratio),
                                           size - (first.from - first.to),
                                           llround((double)size * ratio * ratio)};
  for (int64_t off = 1; off <= MAX_ROUNDING; off++) {
    guesses[2 * off + 1] = guesses[0] + off;
    guesses[2 * off + 2] = guesses[0] - off;
  }
  bool is_free = search->stage.frees_followers || is_outermost_group(search, follower, reach);
  for (size_t i = 0; i < COUNT_OF(guesses); i++) {
    if (guesses[i] < 2 || guesses[i] >= size || (!is_free && (size - guesses[i]) % COARSE_CLASSES))
      continue;
    set_group(search, first.leader, first.reach, first.from, first.to);
    set_group(search, follower, reach, size, guesses[i]);
    if (judge_trial(search))
      return true;
  }
  return false;
}

static bool is_likely_follower(const size_place *leader, const size_place *follower) {
  return follower->position == NO_POSITION || follower->position == leader->position ||
         follower->from_end == leader->from_end;
}

/* Integer arguments come last and are tried first: a convolution loses groups, not their width. */
static bool try_followers(shrinker *search, step first, bool likely) {
  for (size_t follower = search->count; search->count <= MAX_FOLLOWERS && follower-- > 0;) {
    if (in_group(search, first.leader, first.reach, follower) ||
        is_likely_follower(&search->places[first.leader], &search->places[follower]) != likely)
      continue;
    for (scope reach = 0; reach < SCOPE_COUNT; reach++)
      if (try_follower(search, first, follower, reach))
        return true;
  }
  return false;
}

static bool keeps_alignment(const shrinker *search, step first) {
  return search->stage.modulus != PARITY || is_outermost_group(search, first.leader, first.reach);
}

/* No size becomes 1, which would make a broadcast of it. */
static bool halve(shrinker *search, size_t leader) {
  int64_t modulus = search->stage.modulus;
  int64_t size = search->accepted[leader], multiples = size / 2 / modulus;
  step first = {leader, SAME_POSITION, size, size - modulus * (multiples ? multiples : 1)};
  if (first.to < 2)
    return false;
  for (first.reach = 0; first.reach < ALONE; first.reach++) {
    if (!keeps_alignment(search, first))
      continue;
    set_group(search, leader, first.reach, first.from, first.to);
    if (judge_trial(search))
      return true;
  }
  for (first.reach = 0; first.reach < ALONE; first.reach++)
    if (keeps_alignment(search, first) &&
        (try_followers(search, first, true) || try_followers(search, first, false)))
      return true;
  return false;
}

/* Halves the largest size that can be, until the case fits. Returns whether any could. */
static bool run_stage(shrinker *search, stage limits, uint64_t max_bytes) {
  search->stage = limits;
  uint64_t before = search->bytes;
  bool *stuck = allocate(search->count, sizeof *stuck);
  while (search->bytes > max_bytes) {
    size_t largest = search->count;
    for (size_t i = 0; i < search->count; i++)
      if (!stuck[i] && (search->places[i].is_batch || !limits.batch_only) &&
          (largest == search->count || search->accepted[i] > search->accepted[largest]))
        largest = i;
    if (largest == search->count)
      break;
    stuck[largest] = !halve(search, largest);
  }
  free(stuck);
  return search->bytes < before;
}

static bool has_data(const case_arguments *bound) {
  for (size_t i = 0; i < bound->count; i++)
    for (size_t t = 0; t < bound->values[i].tensor_count; t++)
      if (bound->values[i].tensors[t].has_data)
        return true;
  return false;
}

bool case_arguments_shrink(case_arguments *bound, const clops_operator *op, uint64_t max_bytes) {
  uint64_t bytes = case_arguments_bytes(bound, op);
  if (bytes <= max_bytes || bytes == UINT64_MAX || has_data(bound))
    return false;
  case_arguments trial;
  case_arguments_copy(bound, &trial);
  shrinker search = {.op = op, .original = *bound, .trial = &trial, .bytes = bytes};
  search.places = find_sizes(&trial, &search.count);
  search.accepted = allocate(search.count, sizeof(int64_t));
  for (size_t i = 0; i < search.count; i++)
    search.accepted[i] = *search.places[i].size;
  for (size_t i = 0; i < COUNT_OF(stages); i++)
    while (run_stage(&search, stages[i], max_bytes)) {
      /* One size's step may have freed another. */
    }
  fit_strides(bound, &trial);
  free(search.places);
  free(search.accepted);
  bool changed = search.bytes < bytes;
  case_arguments_free(changed ? bound : &trial);
  if (changed)
    *bound = trial;
  return changed;
}
