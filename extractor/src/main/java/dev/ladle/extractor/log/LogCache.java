package dev.ladle.extractor.log;

import dev.ladle.common.run.Closer;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * Keeps what one run has read of its servers' logs, so that all its tables share one pass over
 * each.
 */
public final class LogCache implements Closeable {
  private final List<BiPredicate<String, String>> expected = new ArrayList<>();
  private final Map<String, List<Object>> passes = new HashMap<>();
  private final Closer spools = new Closer();
  private boolean secret;
  private Predicate<String> hidden = column -> false;

  /**
   * Names tables that will be asked for, by database and name. {@code hidesColumns} keeps their
   * values out of files.
   */
  public synchronized void expect(BiPredicate<String, String> tables, boolean hidesColumns) {
    expected.add(tables);
    secret |= hidesColumns;
  }

  /** Returns a test for the tables that have been named so far. */
  public synchronized BiPredicate<String, String> expected() {
    List<BiPredicate<String, String>> all = List.copyOf(expected);
    return (database, table) -> all.stream().anyMatch(tables -> tables.test(database, table));
  }

  /** Names columns that some table of the run masks or excludes. */
  public synchronized void hide(Predicate<String> columns) {
    hidden = hidden.or(columns);
  }

  public synchronized boolean isHidden(String column) {
    return hidden.test(column);
  }

  public synchronized Spool newSpool(boolean encrypted) {
    return spools.add(new Spool(secret || encrypted));
  }

  /** Returns a server's passes, which the caller adds to while it holds the list's lock. */
  @SuppressWarnings("unchecked")
  public synchronized <P> List<P> passesOf(String server) {
    return (List<P>) passes.computeIfAbsent(server, absent -> new ArrayList<>());
  }

  @Override
  public synchronized void close() throws IOException {
    spools.close();
  }
}
