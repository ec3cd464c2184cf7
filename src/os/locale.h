/* Numbers with a decimal point, whatever locale the program has chosen. */
#ifndef OS_LOCALE_H
#define OS_LOCALE_H

#include <locale.h>

typedef struct os_locale {
  locale_t plain, callers;
} os_locale;

/* Gives this thread the C locale. If newlocale fails, uselocale changes nothing. */
static inline os_locale os_locale_use_plain(void) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  return (os_locale){plain, uselocale(plain)};
}

static inline void os_locale_restore(os_locale change) {
  uselocale(change.callers);
  if (change.plain)
    freelocale(change.plain);
}

#endif
