package dev.ladle.extract;

import dev.ladle.mapping.Losses;
import dev.ladle.partition.Part;

/** What one task wrote. */
public record TaskResult(Part part, Losses losses) {}
