package dev.ladle.bench;

import java.time.LocalDate;

/** The directories that {@code ladle sync} keeps, and one beside them for a merge's result. */
record Warehouse(Store root) {
  Store increment(LocalDate day) {
    return root.child("ods_orders/dt=" + day);
  }

  Store snapshot(LocalDate day) {
    return root.child("dwd_orders/dt=" + day);
  }

  Output snapshotOf(LocalDate day, Rows expected) {
    return new Output(snapshot(day), Format.PARQUET, expected);
  }

  Output mergeOf(Rows expected) {
    return new Output(root.child("merged"), Format.PARQUET, expected);
  }
}
