/**
 * Runs tasks on Spark. The {@code ladle} process still plans, locks and publishes; it starts a
 * driver through spark-submit and hands it tasks as bytes.
 */
@NullMarked
package dev.ladle.spark;

import org.jspecify.annotations.NullMarked;
