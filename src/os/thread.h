/* Locks between threads. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include <pthread.h>

typedef pthread_mutex_t os_mutex;
#define OS_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER

static inline void os_mutex_init(os_mutex *mutex) {
  pthread_mutex_init(mutex, NULL);
}

static inline void os_mutex_destroy(os_mutex *mutex) {
  pthread_mutex_destroy(mutex);
}

static inline void os_lock(os_mutex *mutex) {
  pthread_mutex_lock(mutex);
}

static inline void os_unlock(os_mutex *mutex) {
  pthread_mutex_unlock(mutex);
}

typedef pthread_cond_t os_condition;

static inline void os_condition_init(os_condition *changed) {
  pthread_cond_init(changed, NULL);
}

static inline void os_condition_destroy(os_condition *changed) {
  pthread_cond_destroy(changed);
}

static inline void os_condition_wait(os_condition *changed, os_mutex *held) {
  pthread_cond_wait(changed, held);
}

static inline void os_condition_broadcast(os_condition *changed) {
  pthread_cond_broadcast(changed);
}

#endif
