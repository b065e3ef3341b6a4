package dev.ladle.cli.sync;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.storage.Storage;
import dev.ladle.extractor.registry.Sources;
import dev.ladle.extractor.source.Login;
import dev.ladle.pipeline.advice.Advisor;
import dev.ladle.pipeline.advice.Choice;
import dev.ladle.pipeline.feed.Timing;
import dev.ladle.pipeline.source.SourceRequest;
import dev.ladle.pipeline.source.SourceTable;
import dev.ladle.tables.manifest.SyncMode;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at each table that has no copy yet: how to copy it, and whether that would show too much.
 */
final class NewTables {
  private static final int AT_ONCE = ParallelOption.USUAL;

  /**
   * What was found.
   *
   * @param choice null where the options say how to copy the table
   * @param personal the clear columns that look personal or secret
   * @param obstacle why its night must fail
   */
  record Look(
      @Nullable Choice choice,
      long rows,
      List<String> personal,
      @Nullable LadleException obstacle) {
    static final Look NONE = new Look(null, 0, List.of(), null);

    Map<String, List<String>> settings() {
      return choice == null ? Map.of() : choice.settings();
    }

    void tell(Reporter reporter) {
      if (obstacle != null) {
        throw obstacle;
      }
      if (choice != null) {
        reporter.notice("Chose " + choice.reason());
      }
      HiddenElsewhere.warnOf(personal, reporter);
    }
  }

  private record Asked(
      TableEntry entry, TableOptions options, List<Login> logins, SourceRequest rows) {}

  private final TableSet<SyncCommand> tables;
  private final CommandContext context;
  private final Storage storage;
  private final SourceServers servers;
  private final Advisor advisor;
  private final HiddenElsewhere hidden;

  NewTables(
      TableSet<SyncCommand> tables,
      CommandContext context,
      Storage storage,
      SourceServers servers,
      HiddenElsewhere hidden) {
    this.tables = tables;
    this.hidden = hidden;
    this.context = context;
    this.storage = storage;
    this.servers = servers;
    advisor = new Advisor(Sources::logOf, context.reporter());
  }

  /** Returns one for each of the chosen tables. */
  List<Look> look(List<StoredSettings.Found> found, int connections) throws IOException {
    Iterator<StoredSettings.Found> copies = found.iterator();
    List<Optional<Asked>> asked =
        tables.each(
            entry -> {
              if (!copies.next().isNew()) {
                return Optional.empty();
              }
              TableOptions options = tables.commandOf(entry).table;
              List<Login> logins = options.logins(context, storage);
              return Optional.of(new Asked(entry, options, logins, options.rows(logins, storage)));
            });
    servers.expect(
        asked.stream()
            .flatMap(Optional::stream)
            .collect(
                groupingBy(
                    table -> table.logins.get(0), mapping(table -> table.rows.table(), toList()))));
    Tasks.Work<Optional<Asked>, Look> looking =
        table -> table.isEmpty() ? Look.NONE : look(table.get(), connections);
    return asked.size() == 1
        ? List.of(looking.run(asked.get(0)))
        : Tasks.run(asked, AT_ONCE, looking, Sources::abortInterrupted);
  }

  private Look look(Asked asked, int connections) throws IOException {
    try {
      SourceTable table =
          Advisor.open(
              servers.databases(asked.logins, connections, asked.options.silenced()), asked.rows);
      Map<String, List<String>> given = Settings.join(asked.entry.levels());
      List<String> personal = hidden.admit(asked.entry, given, table.clearColumns());
      boolean chooses =
          table.key().isEmpty()
              ? asked.entry.mayReplace()
              : asked.rows.mode() == SyncMode.MERGE
                  && Stream.of("--changes", "--check-column")
                      .allMatch(
                          option ->
                              given.getOrDefault(option, List.of()).stream()
                                  .allMatch(String::isBlank));
      long rows = chooses || tables.areNamed() ? Advisor.estimate(table) : 0;
      Timing timing = asked.options.timing();
      return new Look(
          chooses
              ? advisor.choose(
                  table,
                  rows,
                  timing.last() == null ? null : timing.last().fixed(),
                  timing.zone() != null)
              : null,
          rows,
          personal,
          null);
    } catch (LadleException e) {
      return new Look(null, 0, List.of(), e);
    }
  }
}
