package dev.ladle.imports;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.Relation;
import dev.ladle.partition.Published;
import dev.ladle.storage.Location;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Where an import's rows go. Its methods are called once each, in order. */
public interface Destination extends Closeable {
  /** How rows must be written to be right there. It changes nothing. */
  Rows shape(Database database, Relation relation, List<String> columns, Encoding encoding);

  /** Gets ready for the rows, and returns their directory. */
  Location prepare() throws IOException;

  /** Whether the user has asked, in a roundabout way, for this directory's rows to go. */
  default boolean discards(Location directory) {
    return false;
  }

  /** Hears of all that the directory now holds. */
  default void announce(Published contents) {}

  @Override
  default void close() {}

  /** A plain directory. */
  record Directory(Location location) implements Destination {
    @Override
    public Rows shape(
        Database database, Relation relation, List<String> columns, Encoding encoding) {
      return encoding.apply(database, relation, columns);
    }

    @Override
    public Location prepare() {
      return location;
    }
  }
}
