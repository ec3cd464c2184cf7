/* Turns a file's bytes, however they were saved, into plain text. */
#include "cases/decode.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
  END_OF_DOS_FILE = 0x1A,
  NO_BREAK_SPACE = 0xA0,
  ZERO_WIDTH_SPACE = 0x200B,
  HIGH_SURROGATE = 0xD800,
  LOW_SURROGATE = 0xDC00,
  PAST_SURROGATES = 0xE000,
  BYTE_ORDER_MARK = 0xFEFF,
  REPLACEMENT = 0xFFFD,
  PAST_UNICODE = 0x110000
};

typedef enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG } encoding;

typedef struct decoder {
  const unsigned char *at, *end;
  encoding encoding;
} decoder;

/* The smallest character that takes 1, 2, 3 and 4 bytes of UTF-8. */
static const uint32_t smallest_of_length[] = {0, 0x80, 0x800, 0x10000};

/* Without a byte-order mark, UTF-16 shows in the zero half of an ASCII character. */
static encoding detect_encoding(const unsigned char *bytes, size_t size) {
  if (size < 2)
    return UTF8;
  if ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] && !bytes[1]))
    return UTF16_LITTLE;
  if ((bytes[0] == 0xFE && bytes[1] == 0xFF) || (!bytes[0] && bytes[1]))
    return UTF16_BIG;
  return UTF8;
}

static bool is_surrogate(uint32_t code) {
  return code >= HIGH_SURROGATE && code < PAST_SURROGATES;
}

/* A byte that begins no valid sequence is Latin-1. */
static uint32_t next_utf8(decoder *in) {
  uint32_t first = *in->at++;
  size_t more = (size_t)(first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0);
  if (more == 0 || first >= 0xF8 || more > (size_t)(in->end - in->at))
    return first;
  uint32_t code = first & 0x3FU >> more;
  for (size_t i = 0; i < more; i++) {
    if ((in->at[i] & 0xC0) != 0x80)
      return first;
    code = code << 6 | (in->at[i] & 0x3FU);
  }
  if (code < smallest_of_length[more] || code >= PAST_UNICODE || is_surrogate(code))
    return first;
  in->at += more;
  return code;
}

static uint32_t next_utf16_unit(decoder *in) {
  if (in->end - in->at < 2) {
    in->at = in->end;
    return REPLACEMENT;
  }
  uint32_t first = *in->at++, second = *in->at++;
  return in->encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static uint32_t next_utf16(decoder *in) {
  uint32_t high = next_utf16_unit(in);
  if (!is_surrogate(high))
    return high;
  decoder ahead = *in;
  uint32_t low = next_utf16_unit(&ahead);
  if (high >= LOW_SURROGATE || low < LOW_SURROGATE || low >= PAST_SURROGATES)
    return REPLACEMENT;
  *in = ahead;
  return 0x10000 + ((high - HIGH_SURROGATE) << 10) + (low - LOW_SURROGATE);
}

static void append_utf8(text_buffer *text, uint32_t code) {
  static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
  size_t more = 0;
  while (more < 3 && code >= smallest_of_length[more + 1])
    more++;
  char bytes[4];
  for (size_t i = more; i > 0; i--, code >>= 6)
    bytes[i] = (char)(0x80 | (code & 0x3F));
  bytes[0] = (char)(leads[more] | code);
  text_append(text, bytes, more + 1);
}

/* What to do about a well-known binary format, else NULL. */
static const char *advice_for(const char *bytes, size_t size) {
  static const struct {
    const char *magic, *advice;
  } formats[] = {
      {"PAR1", "this is a Parquet file; convert it with: python3 -c \"import pandas; "
               "pandas.read_parquet('FILE.parquet').to_csv('cases.csv', index=False)\""},
      {"PK\3\4", "this is a workbook or a zip archive; save the sheet as CSV, or unpack it"},
      {"\x1F\x8B", "this file is compressed; unpack it with gunzip"}};
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    size_t length = strlen(formats[i].magic);
    if (size >= length && memcmp(bytes, formats[i].magic, length) == 0)
      return formats[i].advice;
  }
  return NULL;
}

char *decode_text(const char *bytes, size_t size, problem *why) {
  if (advice_for(bytes, size)) {
    problem_set(why, "%s", advice_for(bytes, size));
    return NULL;
  }
  const unsigned char *start = (const unsigned char *)bytes;
  decoder in = {start, start + size, detect_encoding(start, size)};
  text_buffer text = {0};
  text_append(&text, "", 0);
  for (uint32_t previous = 0; in.at < in.end;) {
    uint32_t code = in.encoding == UTF8 ? next_utf8(&in) : next_utf16(&in);
    if (code == 0) {
      problem_set(why, "this is no text file: it has a zero byte at offset %td", in.at - start - 1);
      free(text.data);
      return NULL;
    }
    bool ignored = code == BYTE_ORDER_MARK || code == ZERO_WIDTH_SPACE || code == END_OF_DOS_FILE;
    if (!ignored && !(code == '\n' && previous == '\r'))
      append_utf8(&text, code == '\r' ? '\n' : code == NO_BREAK_SPACE ? ' ' : code);
    previous = code;
  }
  return text.data;
}
