package dev.ladle.common.dataset;

import dev.ladle.common.format.FileFormat;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.storage.Location;
import java.util.List;

/** What the files of one new partition share. An empty {@code key} means that order is not kept. */
public record PartSpec(Location directory, FileFormat format, Schema schema, List<String> key) {}
