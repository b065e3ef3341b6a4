package dev.ladle.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** A group of measurements. */
interface Experiment {
  /** The tables to load beforehand. */
  List<Table> tables();

  void run() throws IOException, SQLException;
}
