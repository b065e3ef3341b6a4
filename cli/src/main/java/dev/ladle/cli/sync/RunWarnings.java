package dev.ladle.cli.sync;

import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.Warning;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** Gives each warning of a run once, unless its table silences it. */
final class RunWarnings {
  private final Reporter terminal;
  private final Set<String> given = ConcurrentHashMap.newKeySet();

  RunWarnings(Reporter terminal) {
    this.terminal = terminal;
  }

  Reporter reporter(String prefix, Set<Warning> silenced) {
    return reporter(prefix, silenced, Reporter.NONE::progress);
  }

  Reporter reporter(
      String prefix, Set<Warning> silenced, BiFunction<String, Long, Reporter.Progress> phases) {
    return new Reporter() {
      @Override
      public void notice(String message) {
        terminal.notice(prefix + message);
      }

      @Override
      public void warning(Warning kind, String message) {
        if (!silenced.contains(kind) && given.add(prefix + message)) {
          terminal.warning(kind, prefix + message);
        }
      }

      @Override
      public Progress progress(String phase, long expectedRows) {
        return phases.apply(phase, expectedRows);
      }
    };
  }
}
