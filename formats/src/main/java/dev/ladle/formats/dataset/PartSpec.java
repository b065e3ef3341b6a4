package dev.ladle.formats.dataset;

import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.FileFormat;
import java.util.List;

/** What the files of one new partition share. An empty {@code key} means that order is not kept. */
public record PartSpec(Location directory, FileFormat format, Schema schema, List<String> key) {}
