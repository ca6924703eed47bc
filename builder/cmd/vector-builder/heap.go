package main

// heapFloor makes the collector run as if this much more were live. The builder's
// live heap is so small that it would otherwise run every twenty payments, for a
// quarter of their CPU. A higher GOGC would also multiply a large heap. Nothing
// writes to the floor, so it takes no memory itself.
var heapFloor = make([]byte, 8<<20) //nolint:unused // It has only to stay reachable.
