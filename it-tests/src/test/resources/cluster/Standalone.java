import java.util.List;
import org.apache.spark.deploy.master.Master;
import org.apache.spark.deploy.worker.Worker;

/** A master and two workers. Spark speculates only on another host, so their addresses differ. */
public final class Standalone {
  public static void main(String[] arguments) {
    String port = arguments[0];
    start(() -> Master.main(new String[] {"-h", "127.0.0.1", "-p", port, "--webui-port", "0"}));
    for (String host : List.of("127.0.0.1", "127.0.0.2")) {
      String options = "-h " + host + " -c 1 -m 1g --webui-port 0 -d work-" + host;
      start(() -> Worker.main((options + " spark://127.0.0.1:" + port).split(" ")));
    }
    Lifeline.await();
  }

  private static void start(Runnable server) {
    new Thread(server).start();
  }
}
