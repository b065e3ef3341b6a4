package dev.ladle.cli.files;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.command.Values;
import dev.ladle.cli.options.CsvOptions;
import dev.ladle.cli.options.EngineOptions;
import dev.ladle.cli.options.ForeignTextOptions;
import dev.ladle.cli.options.FormatOptions;
import dev.ladle.cli.options.JsonOption;
import dev.ladle.cli.options.RegisterOptions;
import dev.ladle.cli.options.RuleOptions;
import dev.ladle.cli.options.StorageOptions;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.merger.merge.MergeSpec;
import dev.ladle.pipeline.files.MergeJob;
import dev.ladle.tables.Partition;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    description = "Merge new rows onto a snapshot, by key. The result has the old side's format.",
    footer = {
      "  ladle merge --new-data ods/dt=2024-03-02 --onto dwd/dt=2024-03-01 \\",
      "      --target-dir dwd/dt=2024-03-02 --merge-key id --order-by lastmodify_time",
      "  ladle merge --new-data today --onto old --target-dir new --merge-key id \\",
      "      --schema 'id int, name string' --when-missing mark --mark deleted=Y",
      "  ladle merge --new-data fix.csv --csv --onto dwd/dt=2024-03-02 \\",
      "      --target-dir dwd/dt=2024-03-02 --delete-target-dir --merge-key id"
    })
public final class MergeCommand extends Subcommand {
  private enum WhenNew {
    INSERT,
    SKIP
  }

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
      names = "--delete-target-dir",
      description = "Replace the target once the new data is complete.")
  private boolean replace;

  @Option(
      names = "--merge-key",
      required = true,
      paramLabel = "COLS",
      description = "The columns that identify a row.")
  private String key;

  @Option(
      names = "--order-by",
      paramLabel = "COL",
      description = "The row with the greatest value wins. Without it, the new side wins.")
  private @Nullable String orderBy;

  @Option(
      names = "--when-missing",
      paramLabel = "HOW",
      description = "For a row that the new side lacks: keep (the default), delete or mark.")
  private WhenMissing whenMissing = WhenMissing.KEEP;

  @Option(
      names = "--when-new",
      paramLabel = "HOW",
      description = "For a row that the old side lacks: insert (the default) or skip.")
  private WhenNew whenNew = WhenNew.INSERT;

  @Mixin private RuleOptions rules = new RuleOptions();

  @Option(
      names = "--dt",
      paramLabel = "DAY",
      description = "The day on which new versions begin, for --history.")
  private @Nullable LocalDate day;

  @Option(names = "--as-parquetfile", description = "Write Parquet, whatever the old side is.")
  private boolean asParquet;

  @Option(names = "--as-orcfile", description = "Write ORC, whatever the old side is.")
  private boolean asOrc;

  @Option(
      names = "--map-column",
      paramLabel = "NEW=OLD",
      split = ",",
      description = "The new side's column NEW is the old side's column OLD.")
  private List<String> columnNames = new ArrayList<>();

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of times whose files name none, to join them with wall clocks.")
  private @Nullable ZoneId zone;

  @Mixin private CsvOptions csv = new CsvOptions();
  @Mixin private ForeignTextOptions text = new ForeignTextOptions();

  @Mixin private RegisterOptions hive = new RegisterOptions();
  @Mixin private EngineOptions engine = new EngineOptions();
  @Mixin private StorageOptions storageOptions = new StorageOptions();
  @Mixin JsonOption json;

  @Override
  public Result run(CommandContext context) throws IOException {

    Storage storage = storageOptions.open(context);
    MergeJob job =
        new MergeJob(
            newData.stream().map(storage::resolve).toList(),
            onto == null ? null : storage.resolve(onto),
            text.describe(),
            csv.dialect(),
            spec(),
            FormatOptions.chosen(asParquet, asOrc, false, false),
            columnNames(),
            zone == null ? null : zone.normalized().equals(ZoneOffset.UTC) ? "UTC" : zone.getId());
    RunContext tasks = context.tasks(engine.open(context), context.reporter());
    Location to = storage.resolve(target);
    Partition merged =
        hive.around(context, storage, to, check -> job.run(to, replace, check, tasks));
    return PartitionSummary.of(merged).asResult("Merged");
  }

  private Map<String, String> columnNames() {
    Map<String, String> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String pair : columnNames) {
      List<String> sides = Values.names(pair.replace('=', ','));
      if (sides.size() != 2
          || sides.contains("")
          || names.put(sides.get(0), sides.get(1)) != null) {
        throw new UsageException(
            "--map-column has "
                + Words.quoted(pair)
                + ". Write NEW=OLD once for each column, as in score=maxScore.");
      }
    }
    return names;
  }

  private MergeSpec spec() {
    if (rules.keepsHistory() != (day != null)) {
      throw new UsageException(
          "--history and --dt go together: --dt is the day on which new versions begin. Give both"
              + " or neither.");
    }
    if (!rules.marks().isEmpty() && whenMissing != WhenMissing.MARK) {
      throw new UsageException(
          "--mark says how missing rows are marked. Add --when-missing mark, or leave it out.");
    }
    if (whenNew == WhenNew.SKIP && onto == null) {
      throw new UsageException(
          "--when-new skip would skip every row. Give --onto, or leave it out.");
    }
    return new MergeSpec(
        Values.names(key),
        orderBy == null ? null : orderBy.strip(),
        whenNew == WhenNew.INSERT,
        false,
        rules.rules(whenMissing).withHistory(day));
  }
}
