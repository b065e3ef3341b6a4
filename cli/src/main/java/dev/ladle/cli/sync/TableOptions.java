package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Result;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.ConnectionOptions;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.cli.options.ReadingOptions;
import dev.ladle.cli.options.WarehouseOptions;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.Warning;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.log.LogCache;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.feed.ChangeFeed;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.feed.append.AppendedRows;
import dev.ladle.pipeline.hive.HiveNames;
import dev.ladle.pipeline.plan.Retention;
import dev.ladle.pipeline.plan.SyncRequest;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.pipeline.status.FailureRecord;
import dev.ladle.tables.directory.DirectoryTable;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** All that can be said of one table's night. */
final class TableOptions {
  @Spec private CommandSpec spec;
  @Mixin private ConnectionOptions connection;
  @Mixin private WarehouseOptions warehouse;
  @Mixin PatternOptions pattern;
  @Mixin private SyncSourceOptions source;
  @Mixin PersonColumnOption person;
  @Mixin private DayOptions days;
  @Mixin private ReadingOptions reading;
  @Mixin private PolicyOptions policy;
  @Mixin private GateOptions gates;

  @Option(
      names = "--verify",
      description =
          "Compare the new snapshot with the source once it is published, and exit 3 if they"
              + " differ.")
  private boolean verify;

  @Option(
      names = "--keep-snapshots",
      paramLabel = "N",
      description = "Remove all but the last N snapshots.")
  private @Nullable Integer keepSnapshots;

  @Option(
      names = "--keep-increments",
      paramLabel = "N",
      description = "Remove all but the last N increments, or partitions of the append mode.")
  private @Nullable Integer keepIncrements;

  @Option(names = "--keep-monthly", description = "Also keep each month's last snapshot.")
  private boolean keepMonthly;

  // Settings reads it, since it must be known before the others are parsed.
  @Option(
      names = Settings.UNSET,
      paramLabel = "NAME",
      description = "Remove a setting that the table has stored, as in --unset rule.")
  List<String> unset = new ArrayList<>();

  @Mixin private FileOptions files;
  @Mixin private WarningOptions warnings;

  /** Returns the same options for another table. */
  TableOptions forTable(String name) {
    TableOptions other = new TableOptions();
    other.spec = spec;
    other.connection = connection;
    other.warehouse = warehouse.forTable(name);
    other.pattern = pattern;
    other.source = source;
    other.person = person;
    other.days = days;
    other.reading = reading;
    other.policy = policy;
    other.gates = gates;
    other.verify = verify;
    other.keepSnapshots = keepSnapshots;
    other.keepIncrements = keepIncrements;
    other.keepMonthly = keepMonthly;
    other.unset = unset;
    other.files = files;
    other.warnings = warnings;
    return other;
  }

  WarehouseOptions warehouse() {
    return warehouse;
  }

  Timing timing() {
    return days.timing();
  }

  Set<Warning> silenced() {
    return warnings.silenced();
  }

  int connections() {
    return reading.read().connections();
  }

  List<Login> logins(CommandContext context, Storage storage) throws IOException {
    return connection.logins(context, storage);
  }

  SourceRequest rows(List<Login> logins, Storage storage) {
    return source.request(warehouse.table(), mode(), logins.size(), storage);
  }

  SyncMode mode() {
    return warehouse.mode();
  }

  boolean allowsDiscard() {
    return policy.allowsDiscard();
  }

  TableListing.Place listed(int connections) {
    return new TableListing.Place(connection, warehouse, connections, silenced());
  }

  List<String> columnNames(List<SourceDatabase> servers, Storage storage) {
    SourceRequest rows = source.request(warehouse.table(), mode(), servers.size(), storage);
    ColumnChoices choices = rows.columns().choices();
    return Stream.of(
            SourceTable.columnNames(servers, rows),
            choices.renamed().values(),
            choices.added().keySet())
        .flatMap(Collection::stream)
        .toList();
  }

  CopyFinder copy(CommandContext context, Storage storage) {
    return warehouse.finder(context, storage, connection::database);
  }

  TablePlace place(CommandContext context, Storage storage, TableEntry entry) {
    HiveNames names =
        warehouse.hive().isGiven()
            ? warehouse.hiveNames(warehouse.table(), connection::database)
            : null;
    return new TablePlace(
        entry.group().label(warehouse.table()),
        days.target(warehouse, names, storage),
        names == null
            ? null
            : new TablePlace.Hive(warehouse.hive().metastore().site(context), names, storage),
        warehouse.tableFormat(),
        warehouse.icebergCatalog(connection::database, storage),
        optionsOfDirectories(),
        warnings.silenced());
  }

  /** A merge still keeps its increments in directories, and a log has partition columns. */
  private List<String> optionsOfDirectories() {
    Stream<String> ofMode =
        switch (mode()) {
          case MERGE -> Stream.of();
          case APPEND -> Stream.of("--success-marker");
          case REPLACE -> Stream.of("--success-marker", "--partition-column", "--dt-format");
        };
    return Stream.concat(
            ofMode.filter(option -> Subcommand.isGiven(spec, option)),
            Stream.of("--hive-latest-table").filter(option -> warehouse.hive().namesLatest()))
        .toList();
  }

  /** Tells {@code status} of a run that failed before it reached any table. */
  void recordFailure(String error, CommandContext context, Storage storage) {
    Location directory = warehouse.snapshots(storage);
    if (directory != null) {
      FailureRecord.at(context.clock().instant(), Result.FAILURE, error, null)
          .write(new DirectoryTable(directory), false, context.reporter());
    }
  }

  TableJob job(
      CommandContext context,
      Storage storage,
      LogCache logs,
      SyncRequest.SharedColumns shared,
      StoredSettings<?> stored)
      throws IOException {
    SyncMode mode = mode();
    ModeOptions.check(mode, spec);
    List<Login> logins = connection.logins(context, storage);
    SourceRequest rows = source.request(warehouse.table(), mode, logins.size(), storage);
    SyncRequest request =
        new SyncRequest(
            rows,
            days.timing(),
            mode == SyncMode.APPEND && !source.readsLog()
                ? appended()
                : source.changes(rows, logs, context.reporter()),
            files.storage(),
            policy.policy(mode),
            policy.oldRows(mode == SyncMode.APPEND ? keepIncrements : null),
            reading.read(),
            gates.gates(),
            gates.audit(),
            name -> stored.hides(name) || shared.isUsedElsewhere(name),
            stored.settings());
    return new TableJob(
        place(context, storage, stored.entry()),
        logins,
        request,
        mode == SyncMode.APPEND
            ? new Retention(keepIncrements, null, false)
            : new Retention(keepSnapshots, keepIncrements, keepMonthly),
        verify,
        pattern.pattern != null,
        stored.applied(),
        stored.rows(),
        NewTables.Look.NONE,
        columns -> List.of());
  }

  private ChangeFeed.Factory appended() {
    return request -> new AppendedRows(request, keepIncrements);
  }

  @Nullable MaskKey maskKey(Storage storage) {
    return source.maskKey(storage);
  }

  ColumnRequest columns(Storage storage) {
    return source.request(warehouse.table(), mode(), 1, storage).columns();
  }
}
