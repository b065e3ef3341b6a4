package dev.ladle.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.stream.Stream;

/** The directories that {@code ladle sync} keeps, and one beside them for a merge's result. */
record Warehouse(Store root) {
  Store increment(LocalDate day) {
    return root.child("ods_orders/dt=" + day);
  }

  Store snapshot(LocalDate day) {
    return root.child("dwd_orders/dt=" + day);
  }

  /** Returns the size of every file under the snapshots' directory, metadata included. */
  long snapshotBytes() throws IOException {
    try (Stream<Path> paths = Files.walk(root.child("dwd_orders").local())) {
      return paths.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  Output snapshotOf(LocalDate day, Rows expected) {
    return new Output(snapshot(day), Format.PARQUET, expected);
  }

  Output mergeOf(Rows expected) {
    return new Output(root.child("merged"), Format.PARQUET, expected);
  }
}
