from wsdcore.testing import check_module


def test_the_contract():
    check_module("previous-verb")
