package dev.ladle.merger.sort;

import java.util.List;

/** {@code read} counts the rows that went in, and {@code kept} those that are in the runs. */
record SpillResult(List<SortedRun> runs, long read, long kept) {}
