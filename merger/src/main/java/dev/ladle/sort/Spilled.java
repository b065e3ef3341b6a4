package dev.ladle.sort;

import java.util.List;

/** {@code read} counts the rows that went in, and {@code kept} those that are in the runs. */
record Spilled(List<Run> runs, long read, long kept) {}
