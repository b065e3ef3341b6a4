package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.cli.command.Subcommand;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.plan.SyncRequest;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Looks for a top-level mask or exclusion among the columns of a file's tables, and asks the source
 * only when a table lacks it.
 */
final class FileColumns implements SyncRequest.SharedColumns {
  private final List<String> shared;
  private final Iterator<Supplier<TableOptions>> tables;
  private final CommandContext context;
  private final Storage storage;
  private final SourceServers servers;
  private final Set<String> found = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  <C extends Subcommand> FileColumns(
      TableSet<C> file,
      Function<C, TableOptions> options,
      CommandContext context,
      Storage storage,
      SourceServers servers) {
    this.shared = file.sharedColumns();
    this.tables =
        file.all().stream()
            .<Supplier<TableOptions>>map(entry -> () -> options.apply(file.commandOf(entry)))
            .iterator();
    this.context = context;
    this.storage = storage;
    this.servers = servers;
  }

  @Override
  public synchronized boolean isUsedElsewhere(String name) throws IOException {
    while (shared.contains(name) && !found.contains(name) && tables.hasNext()) {
      try {
        TableOptions table = tables.next().get();
        found.addAll(
            table.columnNames(
                servers.databases(
                    table.logins(context, storage), SourceServers.ANY_SIZE, table.silenced()),
                storage));
      } catch (LadleException unreadable) {
        // That table's own run says why, and the name counts as mistyped unless another has it.
      }
    }
    return shared.contains(name) && found.contains(name);
  }
}
