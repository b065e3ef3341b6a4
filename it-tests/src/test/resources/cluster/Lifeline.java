import java.io.IOException;

/** Ends a server when its standard input closes, so that it cannot outlive a killed test. */
final class Lifeline {
  /** Watches in the background, and lets a server that fails to start end by itself. */
  static void hold() {
    Thread watcher = new Thread(Lifeline::await);
    watcher.setDaemon(true);
    watcher.start();
  }

  static void await() {
    try {
      System.in.read();
    } catch (IOException e) {
      e.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }
}
