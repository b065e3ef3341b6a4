package dev.ladle.extractor.read;

import dev.ladle.common.rows.BatchTransform;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.formats.dataset.PartSpec;

/**
 * How a read's rows become files.
 *
 * @param transform applied to the mapped rows before they are sorted and written
 * @param prefix starts each file's name; with a leading dot, a file stays hidden until it is
 *     renamed
 */
public record ReadOutput(
    RowMapping mapping, BatchTransform transform, PartSpec spec, String prefix) {}
