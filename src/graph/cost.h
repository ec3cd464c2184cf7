/* Estimating what a region costs. */
#ifndef GRAPH_COST_H
#define GRAPH_COST_H

#include "graph/region.h"

/* Whether all of the large tensors run along the loop. */
bool is_coalesced(const region *work);

/* An estimate of its time, in the bytes that memory would move meanwhile. HUGE_VAL without a form.
 */
double cost_of(const op_call *call, const region *work);

/* Of the distinct elements of a load or a store. */
int64_t bytes_of(const region *work, const step *each);

#endif
