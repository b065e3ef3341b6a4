package dev.ladle.extract;

/** What one task wrote. */
public record TaskResult(Part part, long invalidDates) {}
