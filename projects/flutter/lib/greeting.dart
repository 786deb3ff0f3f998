import 'package:flutter/widgets.dart';

Widget greeting(String name) => Text('Hello, $name', textDirection: TextDirection.ltr);
