package dev.ladle.extractor.read;

import dev.ladle.common.dataset.Part;
import dev.ladle.extractor.schema.ValueLosses;

/** What one task wrote. */
public record TaskResult(Part part, ValueLosses losses) {}
