/* Making the library's nth request of the host, the driver or the file system fail. */
#ifndef TESTS_LIFETIME_FAULTS_H
#define TESTS_LIFETIME_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum fault_source { FAULT_HEAP, FAULT_DRIVER, FAULT_FILES } fault_source;

typedef struct fault {
  fault_source source;
  int code;        /* An errno, or OpenCL's. */
  bool is_lasting; /* All later requests fail too. */
} fault;

/* Lets `spared` requests pass first. For one thread only. */
void fault_arm(fault planned, int64_t spared);

/* Returns whether it struck. */
bool fault_disarm(void);

/* The code that this request must fail with, or 0. */
int fault_strikes(fault_source source);

/* What the library and the tests hold now. CLBlast's and the C library's own are not counted. */
int64_t heap_bytes(void);

#endif
