int main () {
    var colour = Gdk.RGBA ();
    assert (colour.parse ("red"));
    assert (colour.to_string () == "rgb(255,0,0)");
    return 0;
}
