package dev.ladle.cli.sync;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.RunContext;
import dev.ladle.common.run.Warning;
import dev.ladle.extractor.source.Login;
import dev.ladle.pipeline.source.SourceServer;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One table's part of a command. */
interface TableTask {
  String name();

  List<Login> logins();

  /** Returns how many connections it can use at once. */
  int connections();

  Set<Warning> silenced();

  /** True if it needs the machine, so that only small tables should run beside it. */
  default boolean isLarge() {
    return true;
  }

  /**
   * True if the table has masked or excluded columns, whose values a server's error could quote.
   */
  default boolean hidesValues() {
    return false;
  }

  /** {@code servers} connects when it is first asked. */
  void run(Supplier<List<SourceServer>> servers, RunContext context) throws IOException;

  TableOutcome end(@Nullable TableFailure failure, Reporter reporter);
}
