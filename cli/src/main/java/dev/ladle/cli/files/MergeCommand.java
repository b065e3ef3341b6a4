package dev.ladle.cli.files;

import dev.ladle.cli.command.Context;
import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.EngineOptions;
import dev.ladle.cli.options.ForeignTextOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.merge.MergeJob;
import dev.ladle.merge.MergeRules;
import dev.ladle.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Merge new rows onto a snapshot, by key.")
public final class MergeCommand extends Subcommand {
  @Option(
      names = "--new-data",
      required = true,
      paramLabel = "DIR",
      description = "The new side. Several are applied in order.")
  private List<String> newData = new ArrayList<>();

  @Option(names = "--onto", paramLabel = "DIR", description = "The old side.")
  private @Nullable String onto;

  @Option(
      names = "--target-dir",
      required = true,
      paramLabel = "DIR",
      description = "Where the result goes.")
  private String target;

  @Option(
      names = "--merge-key",
      required = true,
      paramLabel = "COLS",
      description = "The columns that identify a row.")
  private String key;

  @Mixin private ForeignTextOptions text;
  @Mixin private EngineOptions engine = new EngineOptions();
  @Mixin private StorageOptions storageOptions;
  @Mixin JsonOption json;

  @Override
  public Result run(Context context) throws IOException {
    Storage storage = storageOptions.open(context);
    MergeJob job =
        new MergeJob(
            newData.stream().map(storage::resolve).toList(),
            onto == null ? null : storage.resolve(onto),
            text.describe(),
            null,
            MergeRules.upsert(Values.names(key)));
    return PartitionSummary.of(
            job.run(storage.resolve(target), false, engine.open(context), context.reporter()))
        .asResult("Merged");
  }
}
