package heating;

import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;
import static org.mockito.Mockito.when;

import org.junit.Test;

public class ThermostatTest {
    private final Thermostat.Sensor sensor = mock(Thermostat.Sensor.class);
    private final Thermostat.Heater heater = mock(Thermostat.Heater.class);

    @Test
    public void heatsAColdRoom() {
        when(sensor.celsius()).thenReturn(17.0);
        new Thermostat(sensor, heater).regulate(20);
        verify(heater).power(true);
    }

    @Test
    public void leavesTheHeaterAloneNearTheTarget() {
        when(sensor.celsius()).thenReturn(20.2);
        new Thermostat(sensor, heater).regulate(20);
        verifyNoInteractions(heater);
    }
}
