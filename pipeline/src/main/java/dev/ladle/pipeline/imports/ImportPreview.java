package dev.ladle.pipeline.imports;

import dev.ladle.common.storage.Location;
import dev.ladle.formats.dataset.FileLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an import would do.
 *
 * @param target null until a catalog has chosen it
 * @param statements one for each split; empty if there are no new rows
 * @param differences how the result would differ from Sqoop's
 */
public record ImportPreview(
    @Nullable Location target,
    ImportResult.Outcome outcome,
    boolean replaces,
    FileLayout files,
    long estimatedRows,
    List<String> statements,
    List<String> catalogChanges,
    List<String> differences) {}
