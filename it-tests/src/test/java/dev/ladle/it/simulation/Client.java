package dev.ladle.it.simulation;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** One process's use of a {@link MemoryStore}, and the fault that befalls it at some call. */
final class Client {
  enum Kind {
    CRASH,
    ERROR,
    LOST_REPLY,
    PAUSE
  }

  /**
   * @param spared how many writes go well first
   * @param whilePaused what others do during a {@link Kind#PAUSE}
   */
  record Fault(Kind kind, long seed, int spared, Consumer<Client> whilePaused) {}

  interface Call<T> {
    T run() throws IOException;
  }

  private static final Pattern RANDOM_PART = Pattern.compile("[0-9a-f]{8}[0-9a-f-]*");
  private final Fault fault;
  private final Map<String, Integer> calls = new HashMap<>();
  private String struck;
  private boolean dead;
  private int writesDone;

  /** {@code fault} is null for none. */
  Client(Fault fault) {
    this.fault = fault;
  }

  /** Returns the call that the fault hit, or null. */
  synchronized String struck() {
    return struck;
  }

  /** The monitor stops the process's other threads too, while one of them is paused. */
  synchronized <T> T call(MemoryStore store, String verb, String path, boolean writes, Call<T> call)
      throws IOException {
    Kind kind = dead ? Kind.CRASH : strikes(verb, path, writes) ? fault.kind : null;
    dead = kind == Kind.CRASH;
    if (dead || kind == Kind.ERROR) {
      throw new IOException("simulated " + kind);
    }
    if (kind == Kind.PAUSE) {
      store.lapse(this);
      fault.whilePaused.accept(this);
    }
    T result;
    synchronized (store) {
      result = call.run();
    }
    if (kind == Kind.LOST_REPLY) {
      throw new IOException("simulated " + kind);
    }
    return result;
  }

  /**
   * Iceberg reads on several threads, so the choice goes by a call's name and not by its number.
   */
  private boolean strikes(String verb, String path, boolean writes) {
    writesDone += writes ? 1 : 0;
    if (fault == null || struck != null || writesDone < fault.spared) {
      return false;
    }
    String name = verb + " " + RANDOM_PART.matcher(path).replaceAll("*");
    int repeat = calls.merge(name, 1, Integer::sum);
    if (new SplittableRandom(fault.seed + 31L * name.hashCode() + repeat).nextInt(writes ? 2 : 8)
        == 0) {
      struck = fault.kind + " at " + name + " #" + repeat;
    }
    return struck != null;
  }
}
