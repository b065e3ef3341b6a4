package dev.ladle.sync;

import dev.ladle.mysql.Zone;
import dev.ladle.storage.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run would do for one day.
 *
 * @param increment null for a first load
 * @param statements one for each split
 */
public record Rehearsal(
    Night night,
    Zone zone,
    @Nullable Location increment,
    Location snapshot,
    long estimatedRows,
    List<String> statements) {}
