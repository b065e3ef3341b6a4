package dev.ladle.cli.sync;

import dev.ladle.cli.command.Subcommand;
import dev.ladle.cli.options.CopyFinder;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Tasks;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a command runs for.
 *
 * @param shared the command as the file's top level has it
 * @param chosen those that run
 * @param refused those that are chosen too, and fail before they start
 * @param all the file's, whether they are chosen or not
 * @param areNamed whether there can be several, so that messages must name each
 * @param sharedColumns the columns that are masked or excluded for several tables at once
 */
record TableSet<C extends Subcommand>(
    C shared,
    List<TableEntry> chosen,
    Map<String, LadleException> refused,
    List<TableEntry> all,
    boolean areNamed,
    List<String> sharedColumns,
    CommandParser<C> parser) {
  private static final int READ_AT_ONCE = 8;

  /** Makes something of one table's options. */
  interface Reading<C, T> {
    T of(C command) throws IOException;
  }

  /** Returns the command as the file and the command line give it for a table. */
  C commandOf(TableEntry entry) {
    return areNamed ? parser.parse(entry.levels()) : shared;
  }

  /**
   * Reads what each table has stored. {@code recovery} is null for a run that must write nothing.
   */
  List<StoredSettings.Found> find(Function<C, CopyFinder> copy, @Nullable Reporter recovery)
      throws IOException {
    List<C> commands = each(this::commandOf);
    Tasks.Work<C, StoredSettings.Found> finding =
        command -> StoredSettings.find(() -> copy.apply(command), recovery);
    return commands.size() == 1
        ? List.of(finding.run(commands.get(0)))
        : Tasks.run(commands, READ_AT_ONCE, finding);
  }

  /** Gives each command what its table has stored and the user has left out. */
  <T> List<T> eachStored(
      Function<C, CopyFinder> copy,
      Storage storage,
      @Nullable Reporter recovery,
      Reading<StoredSettings<C>, T> reading)
      throws IOException {
    Iterator<StoredSettings.Found> found = find(copy, recovery).iterator();
    return each(
        entry -> reading.of(StoredSettings.of(this, entry, found.next(), Map.of(), storage)));
  }

  /** An error of usage then says where the table is written. */
  <T> List<T> each(Reading<TableEntry, T> reading) throws IOException {
    List<T> results = new ArrayList<>();
    for (TableEntry entry : chosen) {
      try {
        results.add(reading.of(entry));
      } catch (UsageException e) {
        throw new UsageException(entry.place() + e.getMessage()).like(e);
      }
    }
    return results;
  }
}
