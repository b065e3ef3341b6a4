package dev.ladle.extract;

import dev.ladle.partition.Part;

/** What one task wrote. */
public record TaskResult(Part part, long invalidDates) {}
