package heating;

public final class Thermostat {
    public interface Sensor {
        double celsius();
    }

    public interface Heater {
        void power(boolean on);
    }

    private static final double SLACK = 0.5;

    private final Sensor sensor;
    private final Heater heater;

    public Thermostat(Sensor sensor, Heater heater) {
        this.sensor = sensor;
        this.heater = heater;
    }

    public void regulate(double target) {
        double error = target - sensor.celsius();
        if (Math.abs(error) > SLACK) {
            heater.power(error > 0);
        }
    }
}
