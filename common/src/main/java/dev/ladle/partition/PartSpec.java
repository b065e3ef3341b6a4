package dev.ladle.partition;

import dev.ladle.rows.Schema;
import dev.ladle.storage.Location;
import java.util.List;

/** What the files of one new partition share. An empty {@code key} means that order is not kept. */
public record PartSpec(Location directory, FileFormat format, Schema schema, List<String> key) {}
