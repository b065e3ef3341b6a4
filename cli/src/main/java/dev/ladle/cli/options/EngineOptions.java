package dev.ladle.cli.options;

import dev.ladle.cli.command.Context;
import dev.ladle.run.Engine;
import java.io.IOException;
import picocli.CommandLine.Command;

/** Where tasks run. */
@Command
public final class EngineOptions {
  public Engine open(Context context) throws IOException {
    return Engine.Threads.ofThisMachine();
  }
}
