package dev.ladle.spark;

/** Starts threads that do not keep their process alive. */
final class Background {
  private Background() {}

  static void run(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
  }
}
