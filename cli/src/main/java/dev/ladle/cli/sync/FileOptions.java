package dev.ladle.cli.sync;

import dev.ladle.cli.options.FormatOptions;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.UsageException;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.dataset.ForeignText;
import dev.ladle.formats.registry.Formats;
import dev.ladle.pipeline.plan.SyncRequest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** How a table's files are written, and how they follow its schema. */
final class FileOptions {
  private enum OnSchemaChange {
    EVOLVE,
    FAIL
  }

  private enum Marker {
    ALWAYS,
    CLOSED
  }

  @Option(
      names = "--success-marker",
      paramLabel = "WHEN",
      description =
          "closed (the default) gives no _SUCCESS to a period that has not ended, and always does.")
  private Marker marker = Marker.CLOSED;

  @Option(
      names = "--on-schema-change",
      paramLabel = "HOW",
      description = "evolve (the default), or fail on any change.")
  private OnSchemaChange onSchemaChange = OnSchemaChange.EVOLVE;

  @Mixin private FormatOptions format;

  @Option(
      names = "--schema",
      paramLabel = "COLUMNS",
      description = "The columns of another tool's text snapshot, to go on from it.")
  private @Nullable String schema;

  SyncRequest.StorageSettings storage() {
    checkFormat();
    ForeignText foreign =
        new ForeignText(
            schema == null ? null : Schema.parse(schema), format.text().over(TextLayout.DEFAULT));
    return new SyncRequest.StorageSettings(
        this::over,
        format.timestamps(),
        foreign,
        onSchemaChange == OnSchemaChange.FAIL,
        marker == Marker.CLOSED);
  }

  /** The latest snapshot's format is not known yet, so this refuses only what suits none. */
  private void checkFormat() {
    List<UsageException> refusals = new ArrayList<>();
    for (FileFormat latest : Formats.ALL) {
      try {
        over(latest);
        return;
      } catch (UsageException e) {
        refusals.add(e);
      }
    }
    throw refusals.get(Formats.ALL.indexOf(Formats.TEXT));
  }

  private FileFormat over(FileFormat latest) {
    FileFormat chosen = format.over(latest);
    if (chosen.textLayout() == null && schema == null && format.text().isGiven()) {
      throw new UsageException(
          "The delimiter and NULL options apply to text, and sync writes %s. Add --as-textfile, or"
              + " leave them out.",
          chosen.name());
    }
    return chosen;
  }
}
