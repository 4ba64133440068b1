const int scale = 100;
