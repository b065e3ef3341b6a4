package dev.ladle.extractor.read;

import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.formats.dataset.Part;

/** What one task wrote. */
public record TaskResult(Part part, ValueLosses losses) {}
