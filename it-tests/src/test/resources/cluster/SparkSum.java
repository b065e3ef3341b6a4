import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** The smallest job that needs an executor. */
public final class SparkSum {
  public static void main(String[] arguments) {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf())) {
      System.out.println("sum=" + spark.parallelize(List.of(1, 2, 3, 4), 4).reduce(Integer::sum));
    }
  }
}
