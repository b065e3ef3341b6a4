package dev.ladle.cli.sync;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;
import dev.ladle.pipeline.source.SourceServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The connection pools of one run, which all its steps and tables share. */
final class SourceServers implements AutoCloseable {
  /** Asks for the pool that tables are using, or will. */
  static final int ANY_SIZE = 0;

  /** One login's pool, or the refusal that it met. */
  private final class Slot {
    private @Nullable SourceServer server;
    private int size;
    private volatile boolean stale;
    private @Nullable LadleException refusal;

    /** Trying a refused password again for each table could lock the account. */
    synchronized SourceServer open(Login login, int connections, Set<Warning> silenced) {
      if (refusal != null) {
        throw refusal;
      }
      if (server == null || (size != connections && connections != ANY_SIZE)) {
        close();
        server =
            connect(
                login,
                connections == ANY_SIZE ? usualSize : connections,
                warnings.reporter("", silenced));
        size = connections == ANY_SIZE ? usualSize : connections;
        stale = true;
      }
      if (stale) {
        server.database().metadata().expect(expected.getOrDefault(login, List.of()));
        stale = false;
      }
      return server;
    }

    private SourceServer connect(Login login, int connections, Reporter reporter) {
      try {
        return new SourceServer(
            context.host().sources().connect(login, connections, reporter),
            context.clock(),
            reporter);
      } catch (LadleException e) {
        refusal = e.isTransient() ? null : e;
        throw e;
      }
    }

    synchronized void close() {
      if (server != null) {
        server.database().close();
        server = null;
      }
    }
  }

  private final CommandContext context;
  private final RunWarnings warnings;
  private final Map<Login, Slot> slots = new ConcurrentHashMap<>();
  private volatile Map<Login, List<String>> expected = Map.of();
  private volatile int usualSize = 1;

  SourceServers(CommandContext context) {
    this.context = context;
    this.warnings = new RunWarnings(context.reporter());
  }

  RunWarnings warnings() {
    return warnings;
  }

  /** A pool of another size is closed first, so no table may be using one. */
  List<SourceServer> of(List<Login> logins, int connections, Set<Warning> silenced) {
    return logins.stream()
        .map(
            login ->
                slots
                    .computeIfAbsent(login, absent -> new Slot())
                    .open(login, connections, silenced))
        .toList();
  }

  List<SourceDatabase> databases(List<Login> logins, int connections, Set<Warning> silenced) {
    return of(logins, connections, silenced).stream().map(SourceServer::database).toList();
  }

  void expectPoolsOf(int connections) {
    usualSize = connections;
  }

  /** Names the tables for which each server's catalog may be read in one go. */
  void expect(Map<Login, List<String>> tables) {
    expected = tables;
    slots.values().forEach(slot -> slot.stale = true);
  }

  void closeAllBut(List<Login> kept) {
    slots.forEach(
        (login, slot) -> {
          if (!kept.contains(login)) {
            slot.close();
          }
        });
  }

  @Override
  public void close() {
    closeAllBut(List.of());
  }
}
