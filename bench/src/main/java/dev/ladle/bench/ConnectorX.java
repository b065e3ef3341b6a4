package dev.ladle.bench;

import dev.ladle.testkit.servers.CondaForge;
import java.io.IOException;
import java.util.List;

/** ConnectorX reads both halves of the table into Arrow, and PyArrow writes them, as a peer. */
final class ConnectorX {
  private static final String LOAD =
      """
      import os, sys, connectorx, pyarrow.parquet
      url, directory = sys.argv[1:]
      rows = connectorx.read_sql(
          url, "SELECT * FROM orders", partition_on="id", partition_num=2, return_type="arrow2")
      os.makedirs(directory)
      pyarrow.parquet.write_table(rows, directory + "/part-0", compression="snappy")
      """;

  private ConnectorX() {}

  static Contender load(Table table, Output output) throws IOException {
    return new Contender(
        "ConnectorX",
        List.of(
            CondaForge.install("connectorx=0.3.3", "pyarrow").resolve("bin/python").toString(),
            "-c",
            LOAD,
            table.url().replace("jdbc:mysql://", "mysql://root@"),
            output.directory().address()),
        output);
  }
}
